# Dask workers in SLURM jobs. A null leaves the choice to dask-jobqueue's own configuration.
name: slurm
workers: null  # in all; by default --jobs, or else 8
cores: 1       # workers in each job
memory: 2GB    # for each job
walltime: "01:00:00"
queue: null
account: null
interface: null  # the network on which the nodes reach this machine, such as ib0
python: null     # on the nodes; by default the one that runs here
log_directory: null
job_script_prologue: null   # shell lines, such as [module load R]
job_extra_directives: null  # for sbatch, such as [--qos=long]
wait: 86400  # seconds without any worker before the run gives up
