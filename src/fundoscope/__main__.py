from fundoscope.cli import main

main()
