"""The conformal methods. They work on arrays, and leave all that depends on the outcome to its kind."""

from confomics.methods.by_site import BySite
from confomics.methods.cross import Cross
from confomics.methods.inductive import Inductive
from confomics.methods.method import Method
from confomics.methods.transductive import Transductive

TRANSDUCTIVE, INDUCTIVE, BY_SITE = Transductive(), Inductive(), BySite()
METHODS: dict[str, Method] = {method.key: method for method in (TRANSDUCTIVE, INDUCTIVE, Cross(), BY_SITE)}
