"""How this machine reaches its package index, for the image's build to do the same."""

import ast
import os
import re
import shlex
import subprocess
import sys
import urllib.request
from pathlib import Path
from urllib.parse import quote, unquote

from gradeline.core.archive import Files

_PIP_SETTINGS = ("index-url", "extra-index-url", "trusted-host", "proxy", "cert")
_SECTIONS = ("global", "install", ":env:")  # each overrides those before it
_CERTIFICATES = "certificates.pem"
_ADDRESS = re.compile(r"""(https?://[^/?\s'"]+)([/?][^\s'"]*)""")


def network_files() -> Files:
    """`network.sh`, and the certificates that it names. They may hold passwords."""
    pip, files = _pip_settings(), {}
    for key in ("index-url", "extra-index-url"):  # the build cannot see an index on this disk
        addresses = pip.get(key, "").split()
        pip[key] = " ".join(one for one in addresses if one.startswith(("http:", "https:")))
    bundles = (os.environ.get(name, "") for name in ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"))
    paths = (Path(name).expanduser() for name in (pip.pop("cert", ""), *bundles))
    if bundle := next(filter(Path.is_file, paths), None):
        files[_CERTIFICATES] = bundle.read_bytes()
    variables = {f"PIP_{key.upper().replace('-', '_')}": value for key, value in pip.items()}
    proxies = urllib.request.getproxies()  # on macOS and Windows, also the system's
    variables |= {f"{kind}_proxy": proxies.get(kind, "") for kind in ("http", "https", "no")}
    lines = [f"export {name}={shlex.quote(value)}" for name, value in variables.items() if value]
    lines += [f'export PIP_CERT="$PWD/{_CERTIFICATES}"'] if bundle else []
    return files | {"network.sh": "".join(f"{line}\n" for line in lines).encode()}


def without_tokens(line: str, settings: str) -> str:
    """Some indexes take a token in the path or the query, and pip hides only passwords.

    It also prints paths without their host, so no part of an address in `settings` may stay.
    """
    line = _ADDRESS.sub(r"\1/...", line)
    parts = {part for _, path in _ADDRESS.findall(settings) for part in re.split("[/?&]", path)}
    for part in sorted(filter(None, parts), key=len, reverse=True):
        spellings = "|".join(map(re.escape, (part, quote(part), unquote(part))))
        line = re.sub(rf"(?<=[/?&])(?:{spellings})(?![\w-])", "...", line)
    return line


def _pip_settings() -> dict[str, str]:
    """As pip itself reads them. An environment that uv made has no pip, but has variables."""
    listing = subprocess.run([sys.executable, "-m", "pip", "config", "list"], capture_output=True)
    lines = listing.stdout.decode(errors="replace").splitlines()
    listed = dict(line.split("=", 1) for line in lines if "=" in line)
    uv_index = os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL", "")
    settings = {"index-url": uv_index}
    for key in _PIP_SETTINGS:
        for section in _SECTIONS:
            if text := listed.get(f"{section}.{key}"):
                settings[key] = ast.literal_eval(text)
        if text := os.environ.get(f"PIP_{key.upper().replace('-', '_')}"):
            settings[key] = text
    return settings
