# A conda-forge environment of one package, such as "cmake 3.22.3".
micromamba create --quiet --yes --prefix "$OUT" --override-channels --channel conda-forge "$1=$2"
