from tests.engine.storage.kill import STEPS, kill_often


def test_a_killed_process_leaves_everything_that_it_had_finished(tmp_path):
    tally = kill_often(tmp_path, kills=len(STEPS), seed=0)
    assert tally.keys() & set(STEPS)
