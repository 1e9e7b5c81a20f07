#!/bin/sh
# usage: macros.sh FOLDER. Every macro that samebits/device.h brings is private, or guards a header.
set -eu
macros=$(grep -h '^ *# *define' "$1/device.h" "$1/math.h" "$1"/detail/*.h)
! echo "$macros" | grep -Ev 'define (SB_[A-Z0-9_]*_\b|SAMEBITS_[A-Z_]*_H$)'
