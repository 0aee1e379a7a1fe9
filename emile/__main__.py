from emile.cli import main

main()
