import os
import subprocess
import sys

from conftest import MAIL, ROOT


def test_a_built_wheel_does_the_main_job_elsewhere(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site"]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True, capture_output=True)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import textclf; print(textclf.__file__)").startswith(str(tmp_path))
    assert "Top words" in python("-m", "textclf", "train", MAIL, "--report", "report.html")
    assert "positive" in python("-m", "textclf", "predict", "sentiment", "--text", "lovely")
    assert (tmp_path / "site/textclf/server/static/index.html").exists()
