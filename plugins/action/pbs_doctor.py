from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "adopt.pbs_doctor"
