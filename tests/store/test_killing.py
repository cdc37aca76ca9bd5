import subprocess
import sys

from scripts import check_kills


def test_a_job_killed_at_random_moments_gives_the_unbroken_store(model_folder):
    # In a process of its own, because forking one that has run threads is unsafe.
    command = [sys.executable, check_kills.__file__, model_folder, "--kills", "5", "--shards", "40", "--delay", "0.05"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "same rows, largest difference 0\n" in result.stdout
