from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "snapshots.pbs_snapshot"
