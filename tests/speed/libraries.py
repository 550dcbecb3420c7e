"""Two things that we build ourselves, against the libraries that could do them.

python tests/speed/libraries.py
"""

import io
import subprocess
import sys
import time
from functools import partial
from statistics import median

import numpy as np

REPEATS, TASKS = 5, 2000


def first_task():
    """The imports that a worker needs before its first row."""
    import librosa.core.spectrum
    import pystoi  # noqa: F401

    import bench.pipeline.tasks  # noqa: F401

    return librosa.__version__


def ours(calls):
    from bench.pipeline.workers import Workers

    with Workers(2) as workers:
        return [result for _, result in workers.run(enumerate(calls))]


def loky(calls):
    """New workers for each run, as ours are: kept ones would hold the user's code from before."""
    from joblib.externals.loky import ProcessPoolExecutor

    from bench.pipeline.fork_server import ONE_THREAD

    with ProcessPoolExecutor(2, env=ONE_THREAD) as pool:
        return [future.result() for future in [pool.submit(call) for call in calls]]


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def time_pool(name):
    from libraries import first_task  # By this name, a worker can import it.

    pool = globals()[name]
    first, later = (seconds(pool, [first_task] * 2) for _ in range(2))
    nothing = partial(int, 0)
    per_task = (seconds(pool, [nothing] * TASKS) - seconds(pool, [nothing] * 2)) / TASKS
    print(first, later, 1000 * per_task)


def pools():
    for name in "ours", "loky":
        command = [sys.executable, __file__, name]
        runs = [subprocess.check_output(command, text=True).split() for _ in range(REPEATS)]
        first, later, per_task = np.median(np.array(runs, float), axis=0)
        print(
            f"{name}: first run {first:.2f} s, later runs {later:.2f} s, {per_task:.2f} ms a task"
        )


def layouts():
    from bench.report import style

    names = [f"Score {number}" for number in range(7)]
    looks = style.palette({name: name for name in ("ss", "ond", "vadnd")})
    title, caption = "Scores against SNR", "Means over 4 noises."

    def by_hand():
        return style.sheet(title, caption, names, "SNR (dB)", looks, synthetic=False)

    def constrained():
        figure = style.Sheet((10.4, 5.2), 150, layout="constrained")
        axes = [figure.add_subplot(2, 4, place) for place in range(1, len(names) + 1)]
        for axis, name in zip(axes, names, strict=True):
            axis.set(title=name, xlabel="SNR (dB)")
        figure.suptitle(f"{title}\n{caption}")
        handles = [axes[0].plot([], [], **look.line)[0] for look in looks.values()]
        figure.legend(handles, list(looks), loc="outside lower left", ncols=3)
        return figure, axes

    def draw(sheet):
        with style.styled():
            figure, axes = sheet()
            for axis in axes:
                for number, look in enumerate(looks.values()):
                    axis.plot(np.arange(-5, 25, 5), np.arange(6) + number, **look.line)
                axis.set_xticks(np.arange(-5, 25, 5))
            figure.savefig(io.BytesIO(), format="png", pil_kwargs={"compress_level": 3})
            figure.set_layout_engine("none")  # The PDF can keep the PNG's layout.
            figure.savefig(io.BytesIO(), format="pdf")

    for sheet in by_hand, constrained:
        draw(sheet)
        print(f"{sheet.__name__}: {median(seconds(draw, sheet) for _ in range(REPEATS)):.2f} s")


if __name__ == "__main__":
    if sys.argv[1:]:
        time_pool(sys.argv[1])
    else:
        pools()
        layouts()
