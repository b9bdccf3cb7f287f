from bearinglab.cli.main import main

main()
