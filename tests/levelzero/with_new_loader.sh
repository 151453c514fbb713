#!/bin/sh
# Runs a command with the Level Zero loader that is under ANYGPU_TEST_LEVELZERO_PREFIX.
set -eu

folder=${ANYGPU_TEST_LEVELZERO_PREFIX:-/nonexistent}/lib
if [ ! -e "$folder/libze_loader.so.1" ]; then
    echo "ANYGPU_TEST_LEVELZERO_PREFIX names no prefix with a recent Level Zero loader"
    exit 77
fi
LOADER_MUST_BE_NEW=1 LD_LIBRARY_PATH=$folder exec "$@"
