#!/usr/bin/env bash
# One task of the array that submit queues. Arguments: the program simulate, the settings, the number of shards.
#SBATCH --nodes=1
#SBATCH --ntasks=1
set -euo pipefail
simulate=$1 settings=$2 shards=$3
folder=shards/$SLURM_ARRAY_TASK_ID

# A task that was killed outright had no chance to remove its unfinished files.
rm -rf -- "$folder"/.partial-*
exec "$simulate" -config "$settings" -shard "$SLURM_ARRAY_TASK_ID/$shards" -out "$folder" -skip-finished -workers "${SLURM_CPUS_ON_NODE:-0}"
