"""Settings that the libraries read as they are imported, wherever answers are run."""

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

ONE_THREAD_NO_WINDOW = {**dict.fromkeys(_THREADS, "1"), "MPLBACKEND": "Agg"}
