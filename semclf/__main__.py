"""The command's entry. It is light, so that Ctrl-C during the imports gives no traceback."""

import sys


def main() -> None:
    try:
        from semclf import cli

        cli.main()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
