% The scripts are evaluated before grounding. C and D are indices of extended states.
__ucit_situation(0, C) :- __ucit_start(S), __ucit_first_situation(S, C).
__ucit_situation(J, D) :-
    __ucit_situation(I, C), __ucit_step(I, E), __ucit_move(C, E, D), __ucit_next(I, J).
__ucit_open(I, E) :- __ucit_situation(I, C), __ucit_move(C, E, _).
:- __ucit_step(I, E), not __ucit_open(I, E).
:- __ucit_start(S), not __ucit_first_situation(S, _).
