from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "undo.pbs_undo"
