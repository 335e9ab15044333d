from assay.command_line.commands import main

main()
