#!/usr/bin/env bash
# Runs a program in the container, with one MPI rank for each GPU:
#
#   sbatch --account=ACCOUNT --partition=PARTITION --nodes=2 --ntasks-per-node=4 --gpus-per-node=4 \
#       run.sbatch gpuarray.sif distributed_heat 4096
#
# Options given to sbatch override those below. SLURM_MPI_TYPE names another of `srun --mpi=list`.
#SBATCH --job-name=gpuarray
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --time=00:10:00
set -euo pipefail

if (($# < 2)) || [[ ! -e $1 ]]; then
  echo "run.sbatch: give an image that exists, then a program and its arguments; got: $*" >&2
  exit 2
fi
runtime=$(command -v apptainer || command -v singularity) || {
  echo "run.sbatch: neither apptainer nor singularity is on the PATH; load its module first" >&2
  exit 2
}

srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit "$runtime" exec --nv "$@"
