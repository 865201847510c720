"""Reading and writing files. The C++ core knows no file format."""
