from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "snapshots.pbs_restore"
