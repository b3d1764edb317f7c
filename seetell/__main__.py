"""`python -m seetell`"""

from seetell.cli import main

main()
