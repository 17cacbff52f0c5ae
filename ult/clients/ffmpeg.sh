#!/bin/bash
# Compares ffmpeg's OpenCL filters with its own filters for the CPU, on a few test frames.
#
# Run it as `gantry run -- ult/clients/ffmpeg.sh`.
set -euo pipefail

# Usage: compare LEAST_DECIBELS OPENCL_FILTER CPU_FILTER. The two treat borders differently.
compare() {
    local inner=crop=iw-16:ih-16 report decibels
    report=$(ffmpeg -hide_banner -nostdin -init_hw_device opencl=cl -filter_hw_device cl \
        -f lavfi -i testsrc2=size=322x242:rate=3:duration=1,format=yuv420p -filter_complex \
        "split[a][b]; [a]hwupload,$2,hwdownload,format=yuv420p,${inner}[x]; [b]$3,${inner}[y]; [x][y]psnr" \
        -f null - 2>&1) || true
    decibels=$(grep -oP 'PSNR.* min:\K[^ ]+' <<<"$report") || decibels=0
    echo "${2%%=*}: $decibels dB"
    if [ "$decibels" != inf ] && [ "${decibels%.*}" -lt "$1" ]; then
        echo "$report"
        exit 1
    fi
}

sharpen='0 -1 0 -1 5 -1 0 -1 0'
compare 45 avgblur_opencl=2 avgblur=2
compare 45 boxblur_opencl=2:1 boxblur=2:1
compare 45 "convolution_opencl=$sharpen:$sharpen:$sharpen" "convolution=$sharpen:$sharpen:$sharpen"
compare 99 dilation_opencl dilation
compare 99 erosion_opencl erosion
compare 45 nlmeans_opencl=3:3:3:5:5 nlmeans=3:3:3:5:5
compare 99 pad_opencl=338:258:8:8 pad=338:258:8:8
compare 45 prewitt_opencl prewitt
compare 45 sobel_opencl sobel
compare 99 transpose_opencl=clock transpose=clock
compare 45 unsharp_opencl unsharp
