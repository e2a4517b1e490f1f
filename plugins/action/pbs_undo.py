from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "undo.pbs_undo"
