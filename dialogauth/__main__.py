from dialogauth.cli.main import main

main()
