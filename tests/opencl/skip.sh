#!/bin/sh
# Stands in for tests that cannot run here, and says why.
echo "$1"
exit 77
