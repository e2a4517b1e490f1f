"""Files that a reader sees whole or not at all."""

import errno
import os


def make_folder(path):
    """Another hook process may be making it too."""
    try:
        os.makedirs(path)
    except EnvironmentError as error:
        if error.errno != errno.EEXIST:
            raise


def write_durably(path, text, syncs=True):
    folder, name = os.path.split(path)
    make_folder(folder)
    partial = os.path.join(folder, "." + name)
    with open(partial, "w") as file:
        file.write(text)
        if syncs:
            file.flush()
            os.fsync(file.fileno())
    os.rename(partial, path)
