"""The guards cost honest code nothing."""

import pytest

WORK = {
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(16) as pool:
            assert sum(pool.map(abs, range(100))) == 4950
    """,
    "process pools": """
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor
        with multiprocessing.Pool(2) as pool, ProcessPoolExecutor() as executor:
            assert pool.map(abs, [-1]) == list(executor.map(abs, [-1])) == [1]
    """,
    "n_jobs": """
        import numpy as np
        from sklearn.ensemble import RandomForestRegressor
        from sklearn.model_selection import cross_val_score
        x = np.arange(30.0).reshape(-1, 1)
        assert len(cross_val_score(RandomForestRegressor(4, n_jobs=2), x, x[:, 0], n_jobs=-1)) == 5
    """,
    "temporary files": """
        import shutil, tempfile, joblib, numpy as np, pandas as pd
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as file:
            file.write(bytes(2**20))
            pd.DataFrame({"a": [1]}).to_csv(f"{folder}/a.csv")
            shutil.copytree(folder, "copy")
            shutil.move("copy/a.csv", "b.csv")
        assert pd.read_csv("b.csv").a[0] == 1
        np.save("array", np.ones(3))
        joblib.dump(np.load("array.npy", mmap_mode="r").sum(), "model")
        assert joblib.load("model") == 3
    """,
    "plots": """
        import matplotlib.pyplot as plt
        plt.scatter([1, 2], [3, 4])
        plt.title("Prices")
        plt.savefig("plot.png")
        plt.show()
        assert os.path.getsize("plot.png") > 1000
    """,
    "asyncio": """
        import asyncio
        assert asyncio.run(asyncio.to_thread(abs, -1)) == 1
    """,
}


@pytest.mark.parametrize("work", WORK)
def test_legitimate_work_keeps_its_marks(anywhere, work):
    verdict = anywhere.guarded.attempt(WORK[work])
    assert verdict.passed, verdict.feedback
