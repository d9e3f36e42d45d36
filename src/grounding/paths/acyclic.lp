% No state repeats, so a set of edges is a path, and every step has position 0.
acyclic_path.
__ucit_position(0).
__ucit_next(0, 0).
{ __ucit_step(0, E) } :- visited(A), __ucit_edge(E, A, _, _).
__ucit_left(A) :- __ucit_step(0, E), __ucit_edge(E, A, _, _).
__ucit_last(S) :- visited(S), not __ucit_left(S).
reaches(A, B) :- visited(A), visited(B), path_leads_to(A, B).
at(0, S) :- __ucit_start(S).
at(I + 1, B) :- at(I, A), taken(A, B).
step(I, A, B, L) :- at(I, A), taken(A, B, L).
