import pytest

from bench.pipeline.progress import Stage


def test_a_slow_start_and_rows_that_come_together_leave_the_time_right():
    stage = Stage("Scoring", 3600)
    for task in range(10):  # A minute of loading, then a task of 36 rows every 2 s.
        for _ in range(36):
            stage.advance(now=60 + 2 * task)
        if task < 3:
            assert stage.seconds_left(60 + 2 * task) is None
    assert stage.seconds_left(78) == pytest.approx(90 * 2)


def test_uneven_steps_have_no_time_left():
    stage = Stage("Training", 100, is_even=False)
    for second in range(50):
        stage.advance(second)
    assert stage.seconds_left(50) is None
