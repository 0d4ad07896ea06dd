"""The commonest small words of other languages in the Latin script. None is a word of English."""

_WORDS = """der das den dem des ein eine einen einem einer und ist sind nicht kein keine mit für auf
    von zu zum zur im sich auch wird werden nach bei oder nur sie wir ich aus ab
    le la les un une du de et est sont ne pas dans avec sur qui que ce cette vous nous au aux à
    el los las una es está y en por para del al su se pero sólo puede
    il lo gli di che è sono della nel alla
    os um uma não são com ao da na dos você
    het een niet geen zijn voor op wordt
    och är inte att på för ikke og av til jest nie się że w ve bir için yang dan tidak"""

FOREIGN_WORDS = frozenset(_WORDS.split())
