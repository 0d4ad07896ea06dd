from latalign.cli.main import main

main()
