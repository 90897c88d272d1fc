from annotate.commands import main

main()
