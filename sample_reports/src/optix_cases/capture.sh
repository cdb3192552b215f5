#!/usr/bin/env bash
# capture.sh INCLUDE [CASE]...: builds the cases, or all of them, and captures each beside its fix in CASE.ncu-rep.
# INCLUDE is the folder with the headers of OptiX 9.0 or later.
set -euo pipefail
here=$(dirname "$(realpath "$0")") include=$1
shift
nvcc -O2 -I "$include" "$here/host.cu" -ldl -o host
tail -n +2 "$here/../../optix_cases.tsv" | cut -f 1,3 | while read -r name scenes; do
    [[ $# == 0 || " $* " == *" $name "* ]] || continue
    launches=() fixed=0
    for scene in $scenes; do
        nvcc --optix-ir -O3 -lineinfo -w -I "$include" -DFIXED=$fixed "$here/$name.cu" -o "$name.$fixed.optixir"
        launches+=("$name.$fixed.optixir" "$scene") fixed=1
    done
    ncu -f --clock-control none --import-source on --set full -k regex:optixLaunch -o "$name" ./host "${launches[@]}" </dev/null
done
