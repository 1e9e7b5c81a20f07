#!/bin/sh
# usage: on_ranks.sh RANKS COMMAND...
# Runs ranks on this machine under MPICH or Open MPI, as root too, and with more ranks than cores. MPIEXEC names the
# launcher. The settings are Open MPI's, for versions 4 and 5, and MPICH needs none.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
# Version 4 would not start without ssh, which one machine does not need.
command -v ssh >/dev/null || export OMPI_MCA_plm=isolated
# The launchers talk to their ranks on loopback.
export HYDRA_IFACE=lo OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
exec "${MPIEXEC:-mpiexec}" -n "$@"
