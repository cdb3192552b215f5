from ncutui.cli.main import main

main()
