"""Started by its path, with its socket's descriptor and then the folders to import from."""

import sys

if __name__ == "__main__":
    descriptor, *sys.path[:] = sys.argv[1:]
    del sys.argv[1:]
    from gradeline.server.forks import run_server

    run_server(int(descriptor))
