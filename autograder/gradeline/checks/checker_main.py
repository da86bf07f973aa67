"""What `python engine.zip` runs. Started that way, no file of the student's shadows a library."""

from gradeline.checks import prepare_process

if __name__ == "__main__":
    prepare_process()
    from gradeline.checks.checker import serve

    serve()
