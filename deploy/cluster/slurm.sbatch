#!/usr/bin/env bash
# Two hosts of four GPUs under Slurm (docs/scaling.md). Arguments are the server's flags:
#   sbatch slurm.sbatch --config /shared/hopwave/server.toml

#SBATCH --job-name=hopwave
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8

exec srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  hopwave-server --mpi "$@"
