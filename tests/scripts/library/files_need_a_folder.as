// Without a granted folder there are no files.
file diary; // error: file
