"""The page's addresses, and who may reach them."""

import secrets

import jinja2
from flask import Flask, Response, abort, jsonify, redirect, render_template, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as AnyResponse

from gradeline.core.errors import UserError
from gradeline.core.wording import printable
from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.stored_form import local_time
from gradeline.gradebook.output.rendering import code_html, figure_html, markdown_html, stylesheet
from gradeline.marking.asked import Asked
from gradeline.marking.room import MarkingRoom
from gradeline.marking.views import by_test

_THIS_COMPUTER = ("127.0.0.1", "localhost")  # at any port, since a tunnel may change that
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Keys:
    """The secret is part of the path. A cookie would also go to this computer's other servers."""

    def __init__(self) -> None:
        self.secret = secrets.token_urlsafe(24)
        # For the browser that we start, since other users can read a command line.
        self.ticket = secrets.token_urlsafe(24)


def create_app(room: MarkingRoom, keys: Keys, page: dict[str, str]) -> Flask:
    app = Flask(__name__, static_url_path=f"/{keys.secret}/static")
    app.jinja_options = {
        "undefined": jinja2.StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters |= {"number": format_number, "time": local_time, "tests": by_test}
    app.jinja_env.filters |= {"markdown": markdown_html, "code": code_html, "figure": figure_html}
    actions = {"look": room.look, "mark": room.mark, "item": room.item}
    actions["submission"] = room.submission

    @app.before_request
    def admit() -> AnyResponse | None:
        _refuse_other_sites()
        given = request.path.split("/")[1].encode(errors="replace")
        if secrets.compare_digest(given, keys.ticket.encode()):
            keys.ticket = secrets.token_urlsafe(24)
            return redirect(f"/{keys.secret}/")
        if not secrets.compare_digest(given, keys.secret.encode()):
            abort(403, "Open the whole address that `gradeline mark` printed when it last started.")
        return None

    @app.get(f"/{keys.secret}/")
    def index() -> str:
        return printable(render_template("page.html", **page))

    @app.get(f"/{keys.secret}/shared.css")
    def shared_styles() -> Response:
        return Response(stylesheet(), mimetype="text/css")

    @app.post(f"/{keys.secret}/<any({', '.join(actions)}):action>")
    def act(action: str) -> Response:
        return jsonify(actions[action](Asked(request.get_json())))

    @app.errorhandler(UserError)
    def explain(error: UserError) -> Response:
        return Response(printable(str(error)), 422, mimetype="text/plain")

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _refuse_other_sites() -> None:
    host = request.headers.get("Host", "")
    if host.partition(":")[0].lower() not in _THIS_COMPUTER:
        abort(403, "This page answers only at 127.0.0.1. From another computer, use an SSH tunnel.")
    origin = request.headers.get("Origin")
    is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if is_foreign or origin not in (None, f"http://{host}"):
        abort(403, "Another site cannot lead here. Paste the address into the address bar.")
