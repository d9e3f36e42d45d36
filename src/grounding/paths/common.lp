% Any state may be chosen, so that the grounder keeps unreachable entities.
{ __ucit_start(S) } :- state(S).
:- __ucit_start(S), not start_state(S).
:- not 1 { __ucit_start(S) : start_state(S) } 1.
:- 2 { __ucit_step(I, E) : __ucit_edge(E, A, _, _) }, __ucit_position(I), state(A).
visited(S) :- __ucit_start(S).
visited(B) :- __ucit_step(_, E), __ucit_edge(E, _, B, _).
taken(A, B, L) :- __ucit_step(_, E), __ucit_edge(E, A, B, L).
taken(A, B) :- __ucit_step(_, E), __ucit_edge(E, A, B, _).
path_linked(A, B) :- __ucit_edge(_, A, B, _).
path_leads_to(A, B) :- path_linked(A, B).
path_leads_to(A, C) :- path_leads_to(A, B), path_linked(B, C).
