from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "export.pbs_export"
