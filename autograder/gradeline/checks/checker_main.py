"""What `python engine.zip` runs. Started that way, no file of the student's shadows a library."""

import gc
import signal

from gradeline.checks import prepare_process

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # meant for the kernel, which then ends us
    prepare_process()
    gc.disable()  # until the libraries are imported, which collecting only slows
    from gradeline.checks.checker import serve

    serve()
