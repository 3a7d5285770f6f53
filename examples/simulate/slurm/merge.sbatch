#!/usr/bin/env bash
# The job that submit queues after the array. Arguments: the program merge, the number of shards.
#SBATCH --nodes=1
#SBATCH --ntasks=1
set -euo pipefail
merge=$1 shards=$2

# Not shards/*, which would take in those of an earlier submission with more.
folders=()
for ((i = 0; i < shards; i++)); do
  folders+=("shards/$i")
done
rm -rf -- merged/.partial-*
exec "$merge" -out merged -workers "${SLURM_CPUS_ON_NODE:-0}" "${folders[@]}"
