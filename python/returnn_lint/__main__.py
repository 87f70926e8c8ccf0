"""`python -m returnn_lint` runs the program, also where its folder is not on the PATH."""

import os
import sys

from returnn_lint import find_program

if __name__ == "__main__":
    os.execv(find_program(), ["returnn-lint", *sys.argv[1:]])
