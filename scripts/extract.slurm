#!/bin/bash
# One store, filled by eight jobs with a GPU each:
#
#   sbatch scripts/extract.slurm MODEL prompts.csv /shared/run --swap gender
#
# The folder must be on a file system that every node sees. A job that is pre-empted resumes when it is
# requeued; after a time-out, submit the same command again. The array must run from 0 without gaps.
#SBATCH --job-name=implicit-extract
#SBATCH --array=0-7
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=64G
#SBATCH --time=08:00:00
#SBATCH --requeue

set -euo pipefail

implicit extract "$1" "$2" --out "$3" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" "${@:4}"
