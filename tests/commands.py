"""Running fundoscope as a user does, in a process of its own."""

import subprocess
import sys


def run(*arguments, before="", cwd=None, expect=0):
    """`before` is Python that runs first."""
    script = f"{before}\nfrom fundoscope.cli import main\nmain()"
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
    )
    assert done.returncode == expect, done.stderr
    return done


# As in the base install: importing one of these fails, and find_spec finds none.
WITHOUT_PYTORCH = """
import sys
extra = "torch", "timm", "onnx", "onnxscript", "segmentation_models_pytorch"
sys.meta_path[:] = [
    type("Finder", (), {
        "find_spec": lambda self, name, *rest, finder=finder: None
        if name in extra else finder.find_spec(name, *rest),
        "__getattr__": lambda self, name, finder=finder: getattr(finder, name),
    })()
    for finder in sys.meta_path
]
"""
