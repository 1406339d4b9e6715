"""The command's entry. It is light, so that Ctrl-C during the imports gives no traceback."""

import gc
import sys


def main() -> None:
    gc.set_threshold(600_000)  # collecting during the imports, and again at exit, is a fifth of a short run
    try:
        from semclf import cli

        cli.main()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
