from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "retire.pbs_retire_vntype"
