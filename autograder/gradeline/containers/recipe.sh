# Turns a base image into the one that grades. It runs beside requirements.txt and start.py, in a
# folder that lies in memory, so nothing there is saved unless it is copied.
set -eu
umask 022  # student code runs as other users, and must be able to import the libraries
. ./network.sh

python3 -c 'import sys; sys.version_info >= (3, 10) or sys.exit("Its Python is older than 3.10.")'
python3 -m venv /opt/gradeline
/opt/gradeline/bin/python -m pip install --no-cache-dir --no-input --disable-pip-version-check \
    --progress-bar off --prefer-binary -r requirements.txt
/opt/gradeline/bin/python -c 'import pyseccomp'
# Python's own images leave the standard library's bytecode out, and each run would make it again.
library=$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')
python3 -m compileall -qq -x '/(tests?|site-packages)/' "$library" || true  # it only saves time
cp start.py /opt/gradeline/
