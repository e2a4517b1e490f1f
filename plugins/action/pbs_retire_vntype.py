from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "retire.pbs_retire_vntype"
