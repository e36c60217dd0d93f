from digit_recognizer.cli import main

main()
