#!/usr/bin/env bash
# Gradescope runs this once, as root, while it builds the image.
set -euo pipefail
umask 022  # student code runs as another user, and must be able to import the libraries

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends libseccomp2 python3-venv

cd /autograder/source/engine
python3 -m venv /opt/gradeline
/opt/gradeline/bin/python -m pip install --no-cache-dir --prefer-binary -r ../requirements.txt
/opt/gradeline/bin/python -m compileall -q . ../solutions

# A missing library, or a guard that cannot hold, should stop the build and not every student.
/opt/gradeline/bin/python -E -m gradeline.gradescope.image_check /autograder
