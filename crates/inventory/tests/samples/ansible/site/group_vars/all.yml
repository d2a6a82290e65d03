from_file: all-file
